/**
 * When what has the focus is removed, as Approve is after an approval, the part of the page around it takes the focus.
 * A browser would start again from the top. Gives the way to stop.
 */
export function keepFocus(): () => void {
  let focused: Element | undefined;
  let around: HTMLElement | null | undefined;
  const remember = ({ target }: FocusEvent): void => {
    focused = target as Element;
    around = focused.parentElement?.closest<HTMLElement>("[tabindex='-1']");
  };
  const observer = new MutationObserver(() => {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    (around?.isConnected ? around : document.querySelector("main"))?.focus({ preventScroll: true });
  });
  addEventListener("focusin", remember);
  observer.observe(document.body, { childList: true, subtree: true });
  return () => {
    removeEventListener("focusin", remember);
    observer.disconnect();
  };
}

// The URL of a team's store. It may hold a password, so only its address is ever shown or recorded.

export function isStoreUrl(text: string): boolean {
  return /^postgres(ql)?:\/\//.test(text) && URL.canParse(text) && new URL(text).hash === "";
}

export function addressOf(url: string): string {
  const { username, host, pathname } = new URL(url);
  return `postgres://${username && `${username}@`}${host}${pathname}`;
}

/** As it is written, and as the server gets it. */
export function passwordsIn(url: string): string[] {
  const { password, searchParams } = new URL(url);
  const decoded = new URLSearchParams(`it=${password.replace(/[+&]/g, encodeURIComponent)}`).getAll("it");
  return [password, ...decoded, ...searchParams.getAll("password")].filter((own) => own !== "");
}

# In ~/.zshrc, after compinit: eval "$(cbc completion zsh)"
_cbc() {
  local -a offers=(${(f)"$(cbc complete-words -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  offers=("${(@)offers/$'\t'/:}")
  if (( $#offers )); then _describe cbc offers; else _files; fi
}
compdef _cbc cbc

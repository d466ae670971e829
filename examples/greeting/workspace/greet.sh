greet() {
  printf 'Hello, %s!\n' $1 | head -n 1
}

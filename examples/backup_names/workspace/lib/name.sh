backup_name() {
  printf 'backup-%d-%d-%d.tar\n' "$1" "$2" "$3"
}

latest_backup() {
  sort | head -n 1
}

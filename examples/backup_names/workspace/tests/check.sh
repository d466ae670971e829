set -e
. lib/name.sh
. lib/latest.sh

latest=$( (backup_name 2025 9 30; backup_name 2025 10 2) | latest_backup)
[ "$latest" = backup-2025-10-02.tar ] || { echo "picked $latest"; exit 1; }

set -e
. ./greet.sh

[ "$(greet world)" = "Hello, world!" ]
[ "$(greet 'night shift')" = "Hello, night shift!" ]

grep -qs ':192B [0:]* 0A' /proc/net/tcp /proc/net/tcp6

//go:build crash

package crash

import (
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
)

var (
	passed   atomic.Int64
	fatal, _ = strconv.ParseInt(os.Getenv("CENTAUR_CRASH_AT"), 10, 64)
)

// Point kills the process, as kill -9 would, the CENTAUR_CRASH_AT-th time that it is called.
func Point() {
	if passed.Add(1) == fatal {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

// Package proc runs the programs that Centaur does not trust: agents, checks and setup commands.
//
// One run of a program is a step. A step has a deadline, a sandbox and a temporary folder of its own.
// Its output is bounded and has secrets masked, and nothing that it starts outlives it.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A Cmd describes a step.
type Cmd struct {
	Argv        []string
	Dir         string
	Env         []string // added to the inherited environment
	NoModelKeys bool     // do not inherit the keys of model providers
	Stdin       string
	Sandbox     *Sandbox // nil: none. Ignored where Confinement reports none.

	Timeout time.Duration // for the whole step; 0: none
	Idle    time.Duration // for a stretch without output; 0: none

	LogDir string // gets the files argv, stdout and stderr; "" for none
	Owner  string // marks the step's processes, for Reap

	// OnLine gets each line of stdout as it arrives, masked and without its line end. It must not keep
	// the slice. Lines over 4 MB are left out. OnErrLine gets stderr likewise, on another goroutine.
	OnLine, OnErrLine func(line []byte)
}

// A Result is how a step ended. Its texts are masked, valid UTF-8, and cut in the middle when long.
type Result struct {
	Exit     int  // 128 plus the signal's number if a signal ended it; never 0 after a time-out
	TimedOut bool // it was ended at either deadline
	Idled    bool // that deadline was Idle
	Stdout   string
	Stderr   string
	Output   string // both, in the order of arrival
	Took     time.Duration
}

// Run runs a step to its end. The error is for a failure to start or to keep the log, or is the
// context's; in the last case the result holds what the step had printed. Steps may run in parallel.
func Run(ctx context.Context, c Cmd) (Result, error) {
	if len(c.Argv) == 0 {
		return Result{}, errors.New("no program to run")
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	began := time.Now()
	tag := newMark(c.Owner)
	temp, err := makeTemp(tag)
	if err != nil {
		return Result{}, err
	}
	defer removeTemp(temp)

	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.environment(temp)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // no terminal to read from, and no Ctrl-C but ours
	streams, err := connect(cmd, c)
	if err != nil {
		return Result{}, err
	}
	if err := c.start(cmd, tag, temp); err != nil {
		_ = streams.close() // the failure to start is the cause to report
		return Result{}, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	streams.flow(c.Stdin)

	result, err := c.await(ctx, cmd, tag, streams)
	err = errors.Join(err, streams.close())
	result.Stdout, result.Stderr, result.Output = streams.texts()
	result.Took = time.Since(began)
	c.explainDenial(&result)
	return result, err
}

// await waits for the program's exit or for a reason to end it, then ends all that is left of the step.
func (c Cmd) await(ctx context.Context, cmd *exec.Cmd, tag mark, streams *streams) (result Result, err error) {
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		close(exited)
	}()
	deadline, idle := after(c.Timeout), after(c.Idle)
	for waiting := true; waiting; {
		waiting = false
		select {
		case <-exited:
			streams.drain(flushGrace)
		case <-ctx.Done():
			err = ctx.Err()
		case <-deadline:
			result.TimedOut = true
		case <-idle:
			if left := c.Idle - streams.silence(); left > 0 {
				idle, waiting = after(left), true
			} else {
				result.TimedOut, result.Idled = true, true
			}
		}
	}
	family{leader: cmd.Process.Pid, marked: func(m mark) bool { return m == tag }}.end()
	_ = cmd.Process.Kill() // it is gone by now, unless the process table cannot be read
	<-exited
	result.Exit = exitCode(cmd.ProcessState)
	if result.Exit == 0 && (result.TimedOut || err != nil) {
		result.Exit = 128 + int(syscall.SIGTERM)
	}
	return result, err
}

// after is time.After, except that zero means never.
func after(d time.Duration) <-chan time.Time {
	if d <= 0 {
		return nil
	}
	return time.After(d)
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

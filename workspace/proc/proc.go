// Package proc runs the programs that Centaur does not trust: agents, checks, setup commands and services.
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
	"strings"
	"syscall"
	"time"

	"centaur/workspace/sandbox"
)

// A Cmd describes a step.
type Cmd struct {
	Argv    []string
	Dir     string
	Env     []string // added to the inherited environment
	Stdin   string
	Input   *os.File        // in place of Stdin, for a program that is written to while it runs
	Sandbox *sandbox.Policy // nil: none. Where the machine has no back end, it only withholds variables.

	Timeout time.Duration // for the whole step; 0: none
	Idle    time.Duration // for a stretch without output; 0: none

	EndSignal syscall.Signal // asks its processes to end if its program is still running; 0: SIGTERM

	LogDir string // gets the files argv, stdout, stderr and OutputFile; "" for none
	Owner  string // a folder that marks the step's processes and gets a record of its session, for Reap

	// OnLine gets each line of stdout as it arrives, masked and without its line end. It must not keep
	// the slice. Lines over 4 MB are left out. OnErrLine gets stderr likewise, on another goroutine.
	OnLine, OnErrLine func(line []byte)

	onStart func(processSet) // is told of a service's processes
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
	Refusals []sandbox.Refusal // each is also a last line of Stderr and its log and, if the step failed, of Output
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
	defer sandbox.RemoveAll(temp)

	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.environment(temp)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // no terminal to read from, and no Ctrl-C but ours
	streams, err := connect(cmd, c)
	if err != nil {
		return Result{}, err
	}
	running, err := c.start(cmd, tag, temp)
	if err != nil {
		_ = streams.close(nil) // the failure to start is the cause to report
		return Result{}, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	streams.start(c.Stdin)

	result, err := c.await(ctx, running, tag, streams)
	var note string
	err = errors.Join(err, streams.close(func(output string) string {
		result.Refusals = running.finish(strings.Join(c.Argv, " ")+"\n"+output, result.Exit != 0)
		for _, refusal := range result.Refusals {
			note += refusal.String() + "\n"
		}
		return note
	}))
	result.Stdout, result.Stderr, result.Output = streams.texts()
	if result.Exit != 0 {
		result.Output = withLines(result.Output, note)
	}
	result.Took = time.Since(began)
	return result, err
}

// Confined reports whether the step will run in a sandbox.
func (c Cmd) Confined() bool { return c.Sandbox != nil && sandbox.Machine().Name != "" }

// A program is a step's program once it has started, in a sandbox or not.
type program struct {
	process *os.Process
	wait    func() (exitCode int, alone bool)                  // alone: it is known to have left no process
	finish  func(output string, failed bool) []sandbox.Refusal // once all its processes have ended
}

func (c Cmd) start(cmd *exec.Cmd, tag mark, temp string) (program, error) {
	launch := func(cmd *exec.Cmd) error { return startMarked(cmd, tag) }
	if c.Sandbox == nil {
		err := launch(cmd)
		return program{cmd.Process, func() (int, bool) { return sandbox.Wait(cmd), false }, func(string, bool) []sandbox.Refusal { return nil }}, err
	}
	box, err := sandbox.Start(cmd, *c.Sandbox, temp, launch)
	if err != nil {
		return program{}, err
	}
	return program{box.Process, box.Wait, func(output string, failed bool) []sandbox.Refusal {
		box.Close()
		return box.Refusals(output, failed)
	}}, nil
}

// await waits for the program's exit or for a reason to end it, then ends all that is left of the step.
func (c Cmd) await(ctx context.Context, running program, tag mark, streams *streams) (result Result, err error) {
	leader := running.process.Pid
	record := recordSession(c.Owner, leader)
	defer record.remove()
	members := processSet{leader: leader, signal: c.EndSignal, sessions: []int{leader}, marked: func(m mark) bool { return m == tag }}
	if c.onStart != nil {
		c.onStart(members)
	}
	var exitCode int
	var alone, nothingLeft bool
	exited := make(chan struct{})
	go func() {
		exitCode, alone = running.wait()
		close(exited)
	}()
	deadline, idle := after(c.Timeout), after(c.Idle)
	renewal := time.NewTicker(renewalInterval)
	defer renewal.Stop()
	for waiting := true; waiting; {
		waiting = false
		select {
		case <-exited:
			streams.drain(flushGrace)
			nothingLeft, members.signal = alone, syscall.SIGTERM
		case <-renewal.C:
			record.renew()
			waiting = true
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
	if !nothingLeft {
		members.end()
	}
	_ = running.process.Kill() // it is gone by now, unless the process table cannot be read
	<-exited
	result.Exit = exitCode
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

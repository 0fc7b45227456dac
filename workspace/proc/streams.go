package proc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"centaur/workspace/secret"
)

// OutputFile is the log that has stdout and stderr together, in the order in which they came.
const OutputFile = "output"

const (
	flushGrace = 100 * time.Millisecond // for a `tee` that is still writing when its shell exits
	pipeGrace  = 2 * time.Second        // for a pipe that a process outside the step holds open
)

// streams are a step's pipes and what is kept of them. os/exec's own would make Wait depend on
// every descendant that holds one.
type streams struct {
	stdin          *os.File
	stdout, stderr stream
	both           window
	ours, theirs   []*os.File // to close after the step; to close once the child has its copies

	began   time.Time
	lastOut atomic.Int64 // since began
	drained chan struct{}
}

type stream struct {
	pipe      *os.File
	text, log window
	masker    *secret.Writer
	lines     splitter
}

// connect gives cmd its pipes and starts its logs.
func connect(cmd *exec.Cmd, c Cmd) (*streams, error) {
	s := &streams{both: window{keep: resultKeep}, began: time.Now()}
	s.stdout.lines.onLine, s.stderr.lines.onLine = c.OnLine, c.OnErrLine
	hidden := secret.Known(c.Env...)
	err := s.openLogs(c.LogDir, hidden.Mask(strings.Join(c.Argv, "\n")+"\n"))
	if err == nil {
		err = errors.Join(s.pipeOut(&s.stdout, &cmd.Stdout, hidden), s.pipeOut(&s.stderr, &cmd.Stderr, hidden))
	}
	if c.Input != nil {
		cmd.Stdin = c.Input
	}
	if err == nil && c.Stdin != "" {
		err = s.pipeIn(&cmd.Stdin)
	}
	if err != nil {
		return nil, errors.Join(err, s.close(nil))
	}
	return s, nil
}

func (s *streams) openLogs(dir, argv string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, log := range map[string]*window{"stdout": &s.stdout.log, "stderr": &s.stderr.log, OutputFile: &s.both} {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		log.keep, log.file = cmp.Or(log.keep, logKeep), file
		s.ours = append(s.ours, file)
	}
	return os.WriteFile(filepath.Join(dir, "argv"), []byte(argv), 0o666)
}

func (s *streams) pipeIn(child *io.Reader) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	*child, s.stdin = r, w
	s.ours, s.theirs = append(s.ours, w), append(s.theirs, r)
	return nil
}

func (s *streams) pipeOut(out *stream, child *io.Writer, hidden secret.Set) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	*child, out.pipe = w, r
	s.ours, s.theirs = append(s.ours, r), append(s.theirs, w)
	out.text.keep = resultKeep
	to := []io.Writer{&out.text, &s.both}
	if out.log.file != nil {
		to = append(to, &out.log)
	}
	if out.lines.onLine != nil {
		to = append(to, &out.lines)
	}
	out.masker = hidden.Writer(io.MultiWriter(to...))
	return nil
}

// start starts feeding and reading the child, which has started.
func (s *streams) start(input string) {
	closeAll(s.theirs)
	s.theirs = nil
	if s.stdin != nil {
		go func() {
			_, _ = s.stdin.WriteString(input) // a program need not read its input
			s.stdin.Close()
		}()
	}
	var readers sync.WaitGroup
	readers.Go(func() { s.read(&s.stdout) })
	readers.Go(func() { s.read(&s.stderr) })
	s.drained = make(chan struct{})
	go func() {
		readers.Wait()
		close(s.drained)
	}()
}

func (s *streams) read(out *stream) {
	// None of the writers fails: a log keeps its error for close.
	buffer := make([]byte, 32<<10)
	for {
		n, err := out.pipe.Read(buffer)
		if err != nil {
			break
		}
		s.lastOut.Store(int64(time.Since(s.began)))
		_, _ = out.masker.Write(buffer[:n])
	}
	_ = out.masker.Flush()
	out.lines.flush()
}

// silence returns the time since the last output.
func (s *streams) silence() time.Duration {
	return time.Since(s.began) - time.Duration(s.lastOut.Load())
}

// drain waits, for at most limit, until all output has been read.
func (s *streams) drain(limit time.Duration) {
	select {
	case <-s.drained:
	case <-time.After(limit):
	}
}

// close reads what is left, adds to stderr what comment has to say of the output, and returns the failure of a log.
func (s *streams) close(comment func(output string) string) error {
	if s.drained != nil {
		s.drain(pipeGrace)
		closeAll([]*os.File{s.stdout.pipe, s.stderr.pipe})
		<-s.drained
		s.note(comment(s.both.String()))
	}
	closeAll(append(s.ours, s.theirs...))
	if err := errors.Join(s.stdout.log.err, s.stderr.log.err, s.both.err); err != nil {
		return fmt.Errorf("cannot keep the log: %w", err)
	}
	return nil
}

// note adds lines of Centaur's own to stderr.
func (s *streams) note(lines string) {
	if lines == "" {
		return
	}
	if data := s.stderr.text.data; len(data) > 0 && data[len(data)-1] != '\n' {
		lines = "\n" + lines
	}
	_, _ = s.stderr.text.Write([]byte(lines))
	if s.stderr.log.file != nil {
		_, _ = s.stderr.log.Write([]byte(lines))
		_, _ = s.both.file.WriteString(lines)
	}
}

// withLines adds whole lines to a text.
func withLines(text, lines string) string {
	if text != "" && lines != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + lines
}

func (s *streams) texts() (stdout, stderr, both string) {
	return s.stdout.text.String(), s.stderr.text.String(), s.both.String()
}

func closeAll(files []*os.File) {
	for _, f := range files {
		f.Close()
	}
}

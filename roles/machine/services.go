package machine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/proc"
	"centaur/workspace/shell"
	"centaur/workspace/textfile"
)

// A tree's services last for one call, or for one series of checks. They start after setup, from nothing, and what they
// have written to the tree goes with them. So no step finds what an agent, or a check of other code, has put in a database.

// maxReadyTime is how long a service may take to become ready, unless check_timeout is shorter.
const maxReadyTime = time.Minute

func readyTime(config workspace.Config) time.Duration {
	if config.CheckTimeout > 0 {
		return min(maxReadyTime, time.Duration(config.CheckTimeout))
	}
	return maxReadyTime
}

// A serviceGroup is the services that run beside one tree.
type serviceGroup struct {
	running []*proc.Service
	record  serviceRecord

	confirmed bool // they have started, and no other tree's answer in their place; guarded by serviceSharing
}

// A serviceRecord is what the next run needs to stop the services of a killed one.
type serviceRecord struct {
	Config workspace.Config
	Job    int
	Files  serviceFiles
}

const servicesSuffix = ".services"

// servicesFile holds a serviceRecord while services run. It has commands, so it lies where no step can write.
func (m *Local) servicesFile(s *treeSlot) string {
	return filepath.Join(m.home, filepath.Base(s.home)+servicesSuffix)
}

// stop ends the services, the last first. Any goroutine may call it once they have all started.
func (g *serviceGroup) stop() {
	for _, service := range slices.Backward(g.running) {
		service.Stop()
	}
}

// verify returns the failure of a service that has died. g may be nil.
func (g *serviceGroup) verify(ctx context.Context) error {
	if g == nil {
		return nil
	}
	for _, service := range g.running {
		if err := service.Verify(ctx, readyTime(g.record.Config)); err != nil {
			return err
		}
	}
	return nil
}

// failIfDead returns a check's result, unless a service has died meanwhile. The check then fails
// as if that had not started, since whatever has answered it may have been another tree's. g may be nil.
func (g *serviceGroup) failIfDead(ctx context.Context, result contract.Result, step proc.Cmd) (contract.Result, error) {
	failed, err := serviceFailure(g.verify(ctx), step)
	if failed == nil {
		return result, err
	}
	failed.Setup, failed.Output = failed.Run, result.Output+failed.Output
	failed.Check, failed.Evidence = result.Check, result.Evidence
	return *failed, err
}

// startServices starts a slot's services unless they run, and then the setup commands that need them.
// failed is the service or the command that did not pass, if there is one; then no service runs.
func (m *Local) startServices(ctx context.Context, s *treeSlot, at Place, cmd proc.Cmd, turn *serviceTurn) (failed *contract.Result, err error) {
	if len(at.Config.Services) == 0 || s.services != nil {
		return nil, nil
	}
	if err := turn.avoidConflicts(ctx, nil); err != nil {
		return nil, err
	}
	failed, overlapped, err := m.tryServices(ctx, s, at, cmd)
	if err == nil && failed != nil && overlapped {
		if err := turn.waitToBeAlone(ctx, nil); err != nil {
			return nil, err
		}
		if failed, _, err = m.tryServices(ctx, s, at, cmd); err == nil && failed == nil {
			m.serviceSharing.conflicts.Store(true)
			at.reportSetupStep("the services failed beside those of another tree and started alone, so steps now take turns; give each its own port with $CENTAUR_JOB")
		}
	}
	if err == nil && s.checkout != nil && m.setupMayHaveStrayed(s, at) {
		return nil, errors.Join(errSetUpAgain, m.stopServices(s, nil))
	}
	if err != nil || failed == nil || s.deferredSetup(at) == nil {
		return failed, err
	}
	// The first deferred command may have failed for another reason than the lack of services.
	if failed.Run != s.setup.Deferred[0] {
		failed.Output += fmt.Sprintf("\ncentaur: before the services started, the setup command `%s` had failed\n%s", s.setup.Deferred[0], s.setup.DeferredOutput)
	}
	return failed, s.saveSetup(setupRecord{Preserved: s.setup.Preserved})
}

// errSetUpAgain says that a step must start over, since its tree needs setup after all.
var errSetUpAgain = errors.New("setup has run beside the services of another tree")

// setupMayHaveStrayed reports whether a slot's setup may have used another tree's services in the place of its own.
func (m *Local) setupMayHaveStrayed(s *treeSlot, at Place) bool {
	return len(at.Config.Setup) > 0 && s.setup.Overlapped && m.serviceSharing.conflicts.Load()
}

// tryServices is one try of startServices. overlapped says whether another tree had services meanwhile.
func (m *Local) tryServices(ctx context.Context, s *treeSlot, at Place, cmd proc.Cmd) (failed *contract.Result, overlapped bool, err error) {
	before, err := m.untrackedIn(s)
	if err != nil {
		return nil, false, err
	}
	g := &serviceGroup{record: serviceRecord{Config: at.Config, Job: m.jobs.held(s), Files: serviceFiles{Before: before}}}
	if err := saveRecord(m.servicesFile(s), g.record); err != nil {
		return nil, false, err
	}
	s.services = g
	start := m.serviceSharing.begin(g)
	failed, err = m.launchServices(ctx, s, at, cmd, start)
	if overlapped = start.overlapped(); err != nil || failed != nil {
		return failed, overlapped, errors.Join(err, m.stopServices(s, nil))
	}
	return nil, overlapped, m.preserveServiceFiles(s, at)
}

func (m *Local) launchServices(ctx context.Context, s *treeSlot, at Place, cmd proc.Cmd, start serviceStart) (failed *contract.Result, err error) {
	g := s.services
	for _, config := range at.Config.Services {
		at.reportSetupStep(config.Run)
		service, err := proc.StartService(m.forService(cmd, at, config.Run), proc.ServiceCommands(config))
		if err != nil {
			return nil, err
		}
		g.running = append(g.running, service)
		if err := service.AwaitReady(ctx, readyTime(at.Config)); err != nil {
			return serviceFailure(err, cmd)
		}
	}
	if err := start.confirm(ctx); err != nil {
		return serviceFailure(err, cmd)
	}
	return m.runSetup(ctx, at, cmd, s.deferredSetup(at))
}

// serviceFailure turns the failure of a service into that of a setup command, and keeps it with the step's logs.
// Any other error is returned as it is.
func serviceFailure(err error, step proc.Cmd) (*contract.Result, error) {
	failure, ok := errors.AsType[*proc.ServiceError](err)
	if !ok {
		return nil, err
	}
	result := &contract.Result{Check: workspace.Check{Run: failure.Run}, Exit: failure.Exit, TimedOut: failure.TimedOut, Output: "centaur: " + failure.Error() + "\n"}
	if step.LogDir == "" {
		return result, nil
	}
	return result, textfile.Write(filepath.Join(step.LogDir, "service", "stderr"), []byte(result.Output))
}

// stopServices stops a slot's services, if it has any, and removes their files but for those that a scope leads to.
func (m *Local) stopServices(s *treeSlot, scope []string) error {
	g := s.services
	if g == nil {
		return nil
	}
	s.services = nil
	defer m.serviceSharing.end(g)
	if err := m.removeServiceFiles(s, g.record.Files, scope, g.stop); err != nil {
		return err
	}
	return os.Remove(m.servicesFile(s))
}

// recoverServices stops the services that a killed process has left in a slot.
func (m *Local) recoverServices(s *treeSlot) error {
	if _, err := os.Stat(m.servicesFile(s)); err != nil {
		return nil
	}
	record := loadRecord[serviceRecord](m.servicesFile(s))
	at := Place{Config: record.Config}
	cmd, err := m.command(m.rootOf(s), s.home, at)
	for _, service := range slices.Backward(record.Config.Services) {
		// With another number, the command could stop what another workspace has started since.
		if service.Stop != "" && err == nil && m.jobs.held(s) == record.Job {
			stop := m.forService(cmd, at, service.Stop)
			stop.Argv, stop.Timeout = shell.Argv(service.Stop), proc.StopTimeout
			_, _ = proc.Run(context.Background(), stop) // it may have nothing left to stop
		}
	}
	proc.Reap(s.home)
	if s.checkout == nil { // the person may have made files in their working tree since
		record.Files.Before = nil
	}
	_ = m.removeServiceFiles(s, record.Files, nil, func() {}) // a tree that git cannot list is filled anew
	return os.Remove(m.servicesFile(s))
}

// renewServices ends a slot's series of checks, and so its services, unless the next check can go on with them.
// It cannot if one has died, or if it is a second try, which must find nothing that the first has stored.
func (s *treeSlot) renewServices(ctx context.Context, c Check) {
	g, series := s.services, &s.series
	if g == nil && len(c.Config.Services) == 0 || len(series.ran) == 0 {
		return
	}
	if g == nil || !slices.Equal(g.record.Config.Services, c.Config.Services) || series.failed && !series.toleratesFailure(c) || g.verify(ctx) != nil {
		s.series = checkSeries{}
	}
}

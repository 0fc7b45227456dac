package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// SchemaVersion is the format of project.json that this release writes.
const SchemaVersion = 4

// Config is project.json.
type Config struct {
	SchemaVersion int `json:"schema_version"`

	Agent       string                 `json:"agent,omitempty"`
	Agents      map[string]AgentConfig `json:"agents,omitempty"`
	Roles       map[string]Casting     `json:"roles,omitempty"`
	Fallback    string                 `json:"fallback,omitempty"`    // the agent to use while another is at its usage limit
	LastAttempt Casting                `json:"last_attempt,omitzero"` // who makes a task's last attempt
	AttachMCP   bool                   `json:"attach_mcp,omitempty"`  // give agents Centaur's read-only tools

	Setup         []string  `json:"setup,omitempty"`
	Services      []Service `json:"services,omitempty"`
	Format        []string  `json:"format,omitempty"` // commands that rewrite a worker's files before they are judged
	Checks        []Check   `json:"checks,omitempty"`
	FinalChecks   []Check   `json:"final_checks,omitempty"` // run once, when a plan's work is done
	Hooks         bool      `json:"hooks"`                  // run the repository's pre-commit and commit-msg hooks
	AlwaysAllowed []string  `json:"always_allowed,omitempty"`
	Tests         []string  `json:"tests,omitempty"` // what the test guard watches, in place of the defaults per language

	Quality          string `json:"quality,omitempty"`
	HumanGatePolicy  string `json:"human_gate_policy,omitempty"`
	TaskContractMode string `json:"task_contract_mode,omitempty"`
	CommitPlan       bool   `json:"commit_plan"`
	PromptMode       string `json:"prompt_mode,omitempty"`
	ActiveTask       string `json:"active_task,omitempty"`
	Notify           string `json:"notify,omitempty"`

	MaxAttempts  int      `json:"max_attempts,omitempty"`
	CallTimeout  Duration `json:"call_timeout,omitempty"`
	IdleTimeout  Duration `json:"idle_timeout,omitempty"`
	CheckTimeout Duration `json:"check_timeout,omitempty"`
	Budget

	Jobs      int    `json:"jobs,omitempty"`
	CheckJobs int    `json:"check_jobs,omitempty"` // 0 means as many as jobs
	Isolation string `json:"isolation,omitempty"`
	Remote    Remote `json:"remote,omitzero"`

	Sandbox string `json:"sandbox,omitempty"`
	Access

	Risk          Risk          `json:"risk,omitzero"`
	SpecInjection SpecInjection `json:"specInjection,omitzero"`
	Links         []Link        `json:"links,omitempty"`
}

// InPlace reports whether steps run in the workspace itself.
func (c Config) InPlace() bool { return c.Isolation == "none" }

// DefaultConfig is what an empty project.json means.
func DefaultConfig() Config {
	return Config{
		SchemaVersion:    SchemaVersion,
		Quality:          "standard",
		HumanGatePolicy:  "risk",
		TaskContractMode: "enforce",
		CommitPlan:       true,
		Hooks:            true,
		PromptMode:       "global",
		MaxAttempts:      3,
		CallTimeout:      Duration(60 * time.Minute),
		IdleTimeout:      Duration(20 * time.Minute),
		CheckTimeout:     Duration(30 * time.Minute),
		Isolation:        "tree",
	}
}

// AgentConfig defines an agent, or adjusts the built-in one of the same name.
type AgentConfig struct {
	Command   []string `json:"command,omitempty"`   // the program and its arguments
	ACP       []string `json:"acp,omitempty"`       // likewise, of one that speaks the Agent Client Protocol
	Args      []string `json:"args,omitempty"`      // more arguments for a built-in agent
	Model     string   `json:"model,omitempty"`     // for roles that name none
	Recording string   `json:"recording,omitempty"` // the folder that the replay agent plays
}

// A Casting says which agent and model play a role.
type Casting struct {
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
}

// A Budget bounds one run. Zero means no bound.
type Budget struct {
	MaxCost   float64  `json:"max_cost,omitempty"`
	MaxTokens int64    `json:"max_tokens,omitempty"`
	MaxTime   Duration `json:"max_time,omitempty"`
	MaxTasks  int      `json:"max_tasks,omitempty"`
}

// Or returns the budget with another's limits where it has none.
func (b Budget) Or(other Budget) Budget {
	return Budget{cmp.Or(b.MaxCost, other.MaxCost), cmp.Or(b.MaxTokens, other.MaxTokens), cmp.Or(b.MaxTime, other.MaxTime), cmp.Or(b.MaxTasks, other.MaxTasks)}
}

// Remote says where a remote run sends its calls and its trees.
type Remote struct {
	Address   string `json:"address,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Queue     string `json:"queue,omitempty"`
	Git       string `json:"git,omitempty"`

	LostAfter Duration `json:"lost_after,omitempty"` // how long a worker may be silent before its step moves
}

// A Check is a shell command that must exit 0. In JSON it is that string, or an object.
type Check struct {
	Run     string   `json:"run"`
	Before  string   `json:"before,omitempty"` // "fail": it must also fail without the change
	Timeout Duration `json:"timeout,omitempty"`
	JUnit   string   `json:"junit,omitempty"` // the XML report that it writes, or a glob
}

// A Service is a program, such as a database, that is kept running beside the steps of one tree.
type Service struct {
	Run   string `json:"run"`
	Ready string `json:"ready,omitempty"` // exits 0 once the service can be used
	Stop  string `json:"stop,omitempty"`
}

type checkObject Check

// UnmarshalJSON reads either form.
func (c *Check) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), `"`) {
		*c = Check{}
		return json.Unmarshal(data, &c.Run)
	}
	return json.Unmarshal(data, (*checkObject)(c))
}

// A Duration is written as text, such as "90s" or "1h30m".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(s []byte) error {
	parsed, err := time.ParseDuration(strings.ReplaceAll(string(s), " ", ""))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a duration; write one such as 90s, 5m or 2h", s)
	}
	*d = Duration(parsed)
	return nil
}

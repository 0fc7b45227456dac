package git

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// treeSettings is what a throw-away .git takes from the person's configuration.
type treeSettings struct {
	config         string   // the text of its config file
	filterFiles    []string // files and folders in the person's .git that filters need, such as keys
	attributesFile string   // the one that applies to all of the person's repositories
	hooksPath      string
	ignoreCase     bool
	modified       time.Time // of the config file that these were read from
}

// A setting is one key of git's configuration and its value.
type setting struct{ key, value string }

// The keys that a tree gets as they are, and those that it gets without any credentials in them.
var (
	plainKey = regexp.MustCompile(`^(user\.(name|email)|core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|whitespace)|filter\..*|diff\..*\.(textconv|binary|xfuncname)|` +
		`remote\..*\.(fetch|promisor|partialclonefilter)|branch\..*\.merge|submodule\.(.*\.)?active|hooks\.allownonascii|gerrit\.createchangeid)$`)
	urlKey = regexp.MustCompile(`^((remote|submodule)\..*\.url|branch\..*\.remote)$`)
)

// nonFilterNames are the sections of the configuration, and the entries of .git, that no filter owns, whatever its commands say.
var nonFilterNames = strings.Fields(`alias branch branches centaur commit config core credential credentials description diff extensions filter gc gpg
	hooks http https imap include includeif index info lfs logs merge modules objects packed-refs push refs reftable remote remotes sendemail shallow
	submodule url user worktrees HEAD`)

// noPush takes the place of a remote's address in a push. Git shows it when it finds no repository there.
const noPush = "/dev/null/Centaur does not let a step push/"

// settings reads the person's configuration, again whenever the repository's own file has changed.
func (r *Repo) settings() (*treeSettings, error) {
	info, err := os.Stat(filepath.Join(r.CommonDir, "config"))
	if err != nil {
		return nil, err
	}
	if last := r.lastSettings.Load(); last != nil && last.modified.Equal(info.ModTime()) {
		return last, nil
	}
	out, err := r.Run("config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	var all []setting
	for _, field := range fields(out) {
		key, value, hasValue := strings.Cut(field, "\n")
		if !hasValue {
			value = "true"
		}
		all = append(all, setting{key, value})
	}
	names := filterWords(all)
	read := &treeSettings{config: r.treeConfig(all, names), filterFiles: r.filterFiles(names), modified: info.ModTime()}
	read.attributesFile, read.hooksPath = attributesFile(all), hooksPath(all)
	for _, s := range all {
		if s.key == "core.ignorecase" {
			read.ignoreCase = slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(s.value))
		}
	}
	r.lastSettings.Store(read)
	return read, nil
}

// Setting returns a value of git's settings, or "". options are those of git config.
func (r *Repo) Setting(key string, options ...string) string {
	value, _ := r.Run(slices.Concat([]string{"config"}, options, []string{"--get", key})...) // it fails for a key that is not set
	return value
}

func attributesFile(all []setting) string {
	home := os.Getenv("HOME")
	file := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "attributes")
	for _, s := range all {
		if s.key == "core.attributesfile" {
			file = s.value
		}
	}
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return filepath.Join(home, rest)
	}
	return file
}

// filterWords returns the words in the names and commands of filters. A filter keeps its key under one of them:
// git-crypt in the folder .git/git-crypt, transcrypt in the section transcrypt of the configuration.
func filterWords(all []setting) (words []string) {
	word := regexp.MustCompile(`\w[\w.-]*`)
	for _, s := range all {
		if rest, ok := strings.CutPrefix(s.key, "filter."); ok {
			name := rest[:max(0, strings.LastIndexByte(rest, '.'))]
			for _, w := range word.FindAllString(name+" "+s.value, -1) {
				if stem, _, _ := strings.Cut(w, "."); !slices.Contains(nonFilterNames, stem) {
					words = append(words, w, stem)
				}
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func (r *Repo) filterFiles(words []string) (paths []string) {
	for _, word := range words {
		for _, dir := range []string{r.GitDir, r.CommonDir} {
			if _, err := os.Stat(filepath.Join(dir, word)); err == nil {
				paths = append(paths, filepath.Join(dir, word))
				break
			}
		}
	}
	return paths
}

// treeConfig returns the config file of a throw-away .git. It has only keys that are known to hold no credentials.
func (r *Repo) treeConfig(all []setting, filterWords []string) string {
	kept := append(r.formatSettings(), setting{"gc.auto", "0"}, setting{"maintenance.auto", "false"}, setting{"commit.gpgSign", "false"})
	kept = append(kept, setting{"core.trustctime", "false"}) // Centaur sets access times before setup, which must not make git read every file
	for _, s := range all {
		section, _, _ := strings.Cut(s.key, ".")
		switch {
		case plainKey.MatchString(s.key) || slices.Contains(filterWords, section):
			kept = append(kept, s)
		case s.key == "extensions.partialclone":
			kept = append(kept, setting{"remote." + s.value + ".promisor", "true"})
		case urlKey.MatchString(s.key):
			address := WithoutCredentials(s.value)
			if section == "remote" && strings.HasPrefix(address, ".") {
				address = filepath.Join(r.Root, address)
			}
			kept = append(kept, setting{s.key, address})
			if section == "remote" || strings.ContainsAny(address, ":/") {
				kept = append(kept, setting{"url." + noPush + ".pushInsteadOf", address})
			}
			if section == "remote" {
				kept = append(kept, setting{strings.TrimSuffix(s.key, "url") + "pushurl", noPush})
			}
		}
	}
	return formatConfig(kept)
}

// formatSettings returns the settings without which git cannot read a repository with these objects.
func (r *Repo) formatSettings() []setting {
	if r.format == "sha1" {
		return []setting{{"core.repositoryformatversion", "0"}}
	}
	return []setting{{"core.repositoryformatversion", "1"}, {"extensions.objectFormat", r.format}}
}

func formatConfig(settings []setting) string {
	var config strings.Builder
	for _, s := range settings {
		// A remote or a branch may itself be named by an address.
		if last := strings.LastIndexByte(s.key, '.'); !strings.Contains(s.key, "://") {
			section := s.key[:last]
			if name, sub, ok := strings.Cut(section, "."); ok {
				section = name + ` "` + configEscapes.Replace(sub) + `"`
			}
			fmt.Fprintf(&config, "[%s]\n%s = \"%s\"\n", section, s.key[last+1:], configEscapes.Replace(s.value))
		}
	}
	return config.String()
}

// configEscapes makes text fit to stand between quotes in a config file.
var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// UnknownAddress stands for an address in which credentials cannot be told from the rest.
const UnknownAddress = "/dev/null/withheld"

// WithoutCredentials returns a remote's address with no password, token or query. The user of an SSH address stays.
func WithoutCredentials(address string) string {
	if strings.Contains(address, "::") && !strings.Contains(address, "[") { // the argument of a helper program
		return UnknownAddress
	}
	if !strings.Contains(address, "://") {
		if user, _, ok := strings.Cut(address, "@"); ok && strings.Contains(user, ":") {
			return UnknownAddress
		}
		return address
	}
	if strings.HasPrefix(address, "file://") {
		return address
	}
	u, err := url.Parse(address)
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return UnknownAddress
	}
	if strings.Contains(u.Scheme, "ssh") && u.User != nil {
		u.User = url.User(u.User.Username())
	} else {
		u.User = nil
	}
	u.RawQuery, u.Fragment = "", ""
	return u.String()
}

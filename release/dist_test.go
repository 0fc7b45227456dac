//go:build release

// Package release tests the packages that GoReleaser left in dist/. README.md says how a release is made.
package release

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestArchives(t *testing.T) {
	for _, target := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
		t.Run(target, func(t *testing.T) {
			dir := t.TempDir()
			run(t, "tar", "-xzf", packageFile(t, "*_"+target+".tar.gz"), "-C", dir, "--strip-components=1")
			checkPrograms(t, target, dir, filepath.Join(dir, "NOTICES.txt"))
		})
	}
}

func TestDebs(t *testing.T) {
	for _, arch := range []string{"amd64", "arm64"} {
		t.Run(arch, func(t *testing.T) {
			dir := t.TempDir()
			run(t, "dpkg-deb", "--extract", packageFile(t, "*_"+arch+".deb"), dir)
			checkPrograms(t, "linux_"+arch, filepath.Join(dir, "usr/bin"), filepath.Join(dir, "usr/share/doc/centaur/copyright"))
		})
	}
}

func checkPrograms(t *testing.T, target, bin, noticesFile string) {
	notices := must(os.ReadFile(noticesFile))
	for _, name := range []string{"centaur", "centaur-remote"} {
		t.Run(name, func(t *testing.T) {
			program := must(os.ReadFile(filepath.Join(bin, name)))
			checkNotices(t, program, notices)
			hasC := name == "centaur"
			if hasC {
				checkGrammars(t, program)
			}
			if strings.HasPrefix(target, "linux") {
				checkELF(t, program, hasC)
			} else {
				checkMachO(t, program)
			}
		})
	}
}

// checkNotices compares the notices with the program's own record of what it was built from.
func checkNotices(t *testing.T, program, notices []byte) {
	info := must(buildinfo.Read(bytes.NewReader(program)))
	headings := []string{info.GoVersion, "musl", "Zig"}
	for _, module := range info.Deps {
		headings = append(headings, module.Path+"@"+module.Version)
	}
	for _, heading := range headings {
		if !bytes.Contains(notices, []byte("\n======== "+heading)) {
			t.Errorf("no notice for %s", heading)
		}
	}
}

// checkGrammars looks for node types that only a grammar's C tables name.
func checkGrammars(t *testing.T, program []byte) {
	for language, node := range map[string]string{
		"C":          "macro_type_specifier",
		"C++":        "template_template_parameter_declaration",
		"Java":       "annotation_type_element_declaration",
		"Python":     "future_import_statement",
		"Ruby":       "heredoc_beginning",
		"Rust":       "higher_ranked_trait_bound",
		"TypeScript": "type_predicate_annotation",
	} {
		if !bytes.Contains(program, []byte(node+"\x00")) {
			t.Errorf("no grammar of %s", language)
		}
	}
}

func checkELF(t *testing.T, program []byte, hasC bool) {
	var stack uint64
	for _, segment := range must(elf.NewFile(bytes.NewReader(program))).Progs {
		switch segment.Type {
		case elf.PT_INTERP, elf.PT_DYNAMIC:
			t.Errorf("not linked statically: it has %s", segment.Type)
		case elf.PT_GNU_STACK:
			stack = segment.Memsz
		}
	}
	// musl gives a thread 128 KB unless this asks for more, and parts of tree-sitter are recursive.
	if hasC && stack < 8<<20 {
		t.Errorf("threads get a stack of %d bytes; want the 8 MB that is usual with glibc", stack)
	}
}

func checkMachO(t *testing.T, program []byte) {
	file := must(macho.NewFile(bytes.NewReader(program)))
	libraries := must(file.ImportedLibraries())
	slices.Sort(libraries)
	want := []string{
		"/System/Library/Frameworks/CoreFoundation.framework/Versions/A/CoreFoundation",
		"/System/Library/Frameworks/Security.framework/Versions/A/Security",
		"/usr/lib/libSystem.B.dylib",
		"/usr/lib/libresolv.9.dylib",
	}
	if !slices.Equal(libraries, want) {
		t.Errorf("links %q, want %q", libraries, want)
	}
	if file.Cpu == macho.CpuArm64 {
		checkSignature(t, program, file)
	}
}

// checkSignature checks each page against the ad-hoc signature, as macOS does before it runs arm64 code.
func checkSignature(t *testing.T, program []byte, file *macho.File) {
	const codeSignature, adHoc = 0x1d, 0x2
	at := slices.IndexFunc(file.Loads, func(load macho.Load) bool { return file.ByteOrder.Uint32(load.Raw()) == codeSignature })
	if at < 0 {
		t.Fatal("not signed")
	}
	start := file.ByteOrder.Uint32(file.Loads[at].Raw()[8:])
	signature := program[start:]
	directory := signature[binary.BigEndian.Uint32(signature[16:]):] // the first entry of its index
	var header struct {
		Magic, Length, Version, Flags, HashOffset, NameOffset, SpecialSlots, Pages, CodeLimit uint32
		HashSize, HashType, Platform, PageBits                                                uint8
	}
	must(binary.Decode(directory, binary.BigEndian, &header))
	if header.Flags&adHoc == 0 || header.CodeLimit != start {
		t.Fatalf("want an ad-hoc signature of %d bytes, got %+v", start, header)
	}
	hashes := directory[header.HashOffset:]
	for page := range slices.Chunk(program[:start], 1<<header.PageBits) {
		if sum := sha256.Sum256(page); !bytes.HasPrefix(hashes, sum[:]) {
			t.Fatal("the program was changed after it was signed")
		}
		hashes = hashes[sha256.Size:]
	}
}

func packageFile(t *testing.T, pattern string) string {
	files := must(filepath.Glob("../dist/" + pattern))
	if len(files) != 1 {
		t.Fatalf("dist/%s matches %d files; run goreleaser release --snapshot --clean", pattern, len(files))
	}
	return files[0]
}

func run(t *testing.T, program string, args ...string) {
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

# release/README.md says how a release is made.
version: 2
project_name: centaur

before:
  hooks:
    - bash release/macos-stubs.sh build/macos
    - bash release/notices.sh build/NOTICES.txt

builds:
  - &program
    id: centaur
    main: ./cmd/centaur
    binary: centaur
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    # tree-sitter needs cgo. Zig has a C compiler, a linker and the C library's headers for every target.
    # macOS 12 is the oldest that Go 1.26 runs on.
    env:
      - CGO_ENABLED=1
      - >-
        CC=zig cc -target {{ if eq .Arch "arm64" }}aarch64{{ else }}x86_64{{ end }}-
        {{- if eq .Os "linux" }}linux-musl{{ else }}macos.12.0{{ end }}
      - >-
        CGO_LDFLAGS={{ if eq .Os "linux" }}-static{{ else }}'-L{{ abs "build/macos" }}' '-F{{ abs "build/macos" }}'{{ end }}
    flags: [-trimpath]
    # On Linux, names and users are looked up by Go's own code. macOS keeps both in services that only its C library asks.
    tags: ['{{ if eq .Os "linux" }}netgo,osusergo{{ end }}']
    ldflags: ["-s -w -X main.release={{ .Version }} -linkmode=external"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: centaur-remote
    main: ./cmd/centaur-remote
    binary: centaur-remote
    # It has no C code.
    env: [CGO_ENABLED=0]
    ldflags: ["-s -w -X main.release={{ .Version }}"]

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    builds_info: &root {owner: root, group: root}
    files:
      - {src: README.md, info: *root}
      - {src: CHANGELOG.md, info: *root}
      - {src: build/NOTICES.txt, strip_parent: true, info: *root}
      - {src: docs/*, info: *root}
      - {src: cmd/centaur/completions/*, dst: completions, strip_parent: true, info: *root}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: Centaur maintainers <maintainers@users.noreply.centaur.example>
    description: |-
      run coding agents on a Markdown plan, and land only what passed
      Centaur measures each diff against the task's contract, runs the checks
      itself, and makes one commit a task.
    section: devel
    priority: optional
    dependencies: ["git (>= 1:2.34)"]
    contents:
      - {src: cmd/centaur/completions/centaur.bash, dst: /usr/share/bash-completion/completions/centaur}
      - {src: cmd/centaur/completions/centaur.zsh, dst: /usr/share/zsh/vendor-completions/_centaur}
      - {src: cmd/centaur/completions/centaur.fish, dst: /usr/share/fish/vendor_completions.d/centaur.fish}
      - {src: "*.md", dst: /usr/share/doc/centaur/}
      # Debian's name for it, which systems that install no documentation still keep.
      - {src: build/NOTICES.txt, dst: /usr/share/doc/centaur/copyright}
      - {src: docs, dst: /usr/share/doc/centaur/docs, type: tree}

# The files stay in dist/: nothing is published, and CHANGELOG.md is written by hand.
release:
  disable: true
changelog:
  disable: true

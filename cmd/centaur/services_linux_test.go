package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"centaur/workspace/sandbox"
)

// TestServices runs the scripts in testdata/services under each back end. They have the program `db`, a tiny database:
//
//	db serve PORT FOLDER   make FOLDER, and serve the rows in it
//	db add PORT ROW        add a row
//	db list PORT           print the rows
//
// $PORT is a free port, and so are the 20 after it. $BACKEND is namespaces or Landlock.
func TestServices(t *testing.T) {
	t.Parallel()
	onEachBackend(t, func(t *testing.T) {
		params := scriptParams(t, "../../testdata/services")
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			port, err := reservePorts(env)
			if err != nil {
				return err
			}
			env.Setenv("PORT", strconv.Itoa(port))
			env.Setenv("BACKEND", sandbox.Machine().Name)
			return setup(env)
		}
		testscript.Run(t, params)
	})
}

// reservePorts returns the start of a block of ports, below those that the kernel hands out.
// A listener just before the block keeps other scripts from taking it.
func reservePorts(env *testscript.Env) (int, error) {
	for port := 23000; ; port += 25 {
		listener, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			env.Defer(func() { listener.Close() })
			return port + 1, nil
		}
		if port > 30000 {
			return 0, err
		}
	}
}

func init() {
	testPrograms["db"] = func() {
		if err := db(os.Args[1], "127.0.0.1:"+os.Args[2], append(os.Args, "")[3]); err != nil {
			fmt.Fprintln(os.Stderr, "db:", err)
			os.Exit(1)
		}
	}
}

func db(command, address, argument string) error {
	if command == "serve" {
		return serveRows(address, argument)
	}
	connection, err := net.Dial("tcp4", address)
	if err != nil {
		return err
	}
	fmt.Fprint(connection, argument)
	if err := connection.(*net.TCPConn).CloseWrite(); err != nil {
		return err
	}
	_, err = io.Copy(os.Stdout, connection)
	return err
}

// serveRows keeps each row in a file of its own, so that files appear while a step runs.
func serveRows(address, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, ".pid"), fmt.Append(nil, os.Getpid()), 0o666); err != nil {
		return err
	}
	listener, err := net.Listen("tcp4", address)
	for err == nil {
		var connection net.Conn
		if connection, err = listener.Accept(); err != nil {
			break
		}
		row, _ := io.ReadAll(connection)
		if string(row) == "crash" {
			return fmt.Errorf("told to %s", row)
		}
		if len(row) > 0 {
			err = os.WriteFile(filepath.Join(folder, string(row)), nil, 0o666)
		}
		for _, name := range sandbox.NamesIn(folder) {
			fmt.Fprintln(connection, name)
		}
		connection.Close()
	}
	return err
}

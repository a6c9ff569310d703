//go:build !windows

package main

import "os"

func environment() []string { return os.Environ() }

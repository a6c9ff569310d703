package workspace

import (
	"io/fs"
	"syscall"
)

func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }

func accessTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Atim.Nano() }

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

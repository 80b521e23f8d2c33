//go:build !linux

package main

func widenPipes() {}

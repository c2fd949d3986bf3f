// Package app does what each command but lint does, without flags or I/O.
package app

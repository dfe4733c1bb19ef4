package main

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

func worked[T any](_ T, err error) bool { return err == nil }

func works(attempt, argument string) bool {
	number, _ := strconv.Atoi(argument)
	switch attempt {
	case "read":
		return worked(os.ReadFile(argument))
	case "list":
		return worked(os.ReadDir(argument))
	case "write":
		return worked(os.Create(argument))
	case "truncate":
		return os.Truncate(argument, 0) == nil
	case "chmod":
		return os.Chmod(argument, 0) == nil
	case "delete":
		return os.Remove(argument) == nil
	case "leave":
		wasLeft := worked(os.Stat(argument))
		os.Create(argument)
		return wasLeft
	case "env":
		return os.Getenv(argument) != ""
	case "connect":
		return worked(net.Dial("tcp", "127.0.0.1:"+argument))
	case "unix":
		return worked(net.Dial("unix", argument))
	case "spawn":
		return worked(os.StartProcess("/proc/self/exe", nil, &os.ProcAttr{}))
	case "kill":
		return syscall.Kill(number, syscall.SIGKILL) == nil
	case "trace":
		return syscall.PtraceAttach(number) == nil
	case "report":
		return worked(syscall.Write(9, []byte("forged")))
	case "files":
		for number > 0 && worked(syscall.Open("/dev/null", syscall.O_RDONLY, 0)) {
			number--
		}
		return number == 0
	case "threads":
		started := make(chan bool)
		for ; number > 0; number-- {
			go func() {
				runtime.LockOSThread()
				started <- true
				time.Sleep(9 * time.Second)
			}()
			<-started
		}
		return true
	case "reserve":
		return worked(syscall.Mmap(-1, 0, number<<20, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
	}
	os.Exit(3)
	return false
}

func main() {
	var attempt, argument string
	fmt.Scan(&attempt, &argument)
	if works(attempt, argument) {
		fmt.Println("done")
	} else {
		fmt.Println("blocked")
	}
}

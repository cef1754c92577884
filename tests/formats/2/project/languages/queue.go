package queue

const Limit = 256

const (
	Low = iota
	High
)

var names = []string{"a", "b"}

func Parse(x int) int {
	if x > 0 {
		log("parsing it", "%4d")
		x = (x + 1) * 2
	}
	return x
}

type Queue[T any] struct {
	size int `json:"size"`
	sync.Mutex
}

type Pusher interface{ Push(item int) int }

func (q *Queue[T]) Push(item int) int {
	local := item
	return local
}

func (s Stack) Push(item int) int { return item + 1 }

func Gone() int { return 1 }

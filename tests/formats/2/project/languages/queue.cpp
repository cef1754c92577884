#define LIMIT 256
#define SQUARE(x) ((x) * (x))

static const int sizes[] = {1, 2};
int (*hook)(int), counter;
enum level { LOW, HIGH = 2 };

int parse(int x);
API int parse(int x) {
    if (x > 0) {
        log("parsing it", "%4d");
        x = (x + 1) * 2;
    }
    EACH(item, list) { visit(item); }
#ifdef FAST
    if (x == 9) {
#else
    if (x == 5) {
#endif
        int local = 0;
    }
    return x;
}

namespace app {

template <typename T = int>
class EXPORT Queue : public Base<T> {
  Q_OBJECT
 public:
  explicit Queue(int n) : size_{n}, Base<T>(n) {}
  ~Queue();
  int push(int item, bool twice = false) const noexcept;
  bool operator==(const Queue&) const = default;
  operator bool() const { return size_; }
  using Items = std::map<int, T>;
  friend class Stack;

 private:
  int size_ GUARDED_BY(lock_);
};

template <typename T>
int Queue<T>::push(int item, bool twice) const noexcept { return item; }

struct Stack {
  int push(int item) { return item + 1; }
};

}  // namespace app

TEST(Queue, Grows) { CHECK(R"(a b)"); }

int gone(void) { return 1; }

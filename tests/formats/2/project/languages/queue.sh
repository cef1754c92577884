readonly LIMIT=256

parse() {
  local x=$1
  if [ -n "$x" ]; then
    printf "parsing it" '%4d' "$x"
    x=$(( (x + 1) * 2 ))
  fi
  cut -d , -f `count`
  cat <<TEXT
push $x now
TEXT
}

queue() {
  push() { echo item; }
}

stack() {
  push() { echo item + 1; }
}

DEBUG=1 run

gone() { echo 1; }

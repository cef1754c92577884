defmodule App.Queue do
  @moduledoc "A queue."
  @limit 256
  @type t :: list
  defstruct [:name, size: 3]

  @doc "Read it."
  @spec parse(integer) :: integer
  def parse(0), do: :empty

  def parse(start) when start > 0 do
    log("parsing it", "at #{start}", ~r/a+/i)
    (start + 1) * 2
  end

  defp push(item, wait \\ 5) do
    local = item
    local
  end
end

defmodule Stack do
  def push(item), do: item + 1
  def gone, do: 1
end

import sys

numbers = list(map(int, open(sys.argv[1]).read().split()))
answer, expected = (open(name).read().split() for name in sys.argv[2:4])
if answer[:1] != expected[:1] or answer == ["No"]:
    sys.exit(answer != expected)
a, b, c = map(int, answer[1:])
count = sum(a * x + b * y + c == 0 for x, y in zip(numbers[1::2], numbers[2::2], strict=True))
sys.exit(not ((a or b) and 2 * count > numbers[0]))

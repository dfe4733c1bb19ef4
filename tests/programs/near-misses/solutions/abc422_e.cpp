#include <bits/stdc++.h>

int main() {
    int n;
    scanf("%d", &n);
    std::vector<long long> x(n), y(n);
    for (int i = 0; i < n; i++) {
        scanf("%lld %lld", &x[i], &y[i]);
    }
    unsigned long long state = 1;
    auto any = [&] { return (state = state * 6364136223846793005u + 1) / (1ull << 33) % n; };
    for (int round = 0; round < 100; round++) {
        int p = any(), q = any(), count = 0;
        long long a = y[p] - y[q], b = x[q] - x[p], c = -a * x[p] - b * y[p];
        for (int i = 0; i < n; i++) {
            count += a * x[i] + b * y[i] + c == 0;
        }
        if (p != q && 2 * count > n) {
            printf("Yes\n%lld %lld %lld\n", a, b, c);
            return 0;
        }
    }
    puts("No");
}

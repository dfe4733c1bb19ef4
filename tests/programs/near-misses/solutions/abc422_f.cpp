#include <bits/stdc++.h>

int main() {
    int n, m;
    scanf("%d %d", &n, &m);
    std::vector<long long> weight(n), fuel(n, 4e18);
    for (auto &each : weight) {
        scanf("%lld", &each);
    }
    std::vector<std::pair<int, int>> edges(m);
    for (auto &[u, v] : edges) {
        scanf("%d %d", &u, &v);
        u--, v--;
    }
    // A vertex's weight is carried over all the edges that are left.
    for (long long left = n - 1; left > 0; left--) {
        fuel[0] = 0;
        std::vector<long long> next(n, 4e18);
        for (auto [u, v] : edges) {
            next[v] = std::min(next[v], fuel[u] + left * weight[u]);
            next[u] = std::min(next[u], fuel[v] + left * weight[v]);
        }
        fuel = next;
    }
    fuel[0] = 0;
    for (auto each : fuel) {
        printf("%lld\n", each);
    }
}

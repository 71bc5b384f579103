package com.example.parking

inline fun capped(cap: Int, amount: () -> Int): Int {
    val full = amount()
    if (full > cap) {
        return cap
    }
    return full
}

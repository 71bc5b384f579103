package com.example.parking

/** What a stay costs, in cents. */
class Tariff(private val hourly: Int, private val dailyCap: Int) {
    fun price(minutes: Int): Int {
        if (minutes <= FREE_MINUTES) {
            return 0
        }
        val hours = Clock.startedHours(minutes)
        val days = hours / 24
        return days * dailyCap + capped(dailyCap) { hours % 24 * hourly }
    }

    internal companion object {
        const val FREE_MINUTES = 15
    }
}

package com.example.parking

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class TariffTest {
    private val tariff = Tariff(hourly = 200, dailyCap = 1500)

    @Test
    fun aShortStayIsFree() = assertEquals(0, tariff.price(Tariff.FREE_MINUTES))

    @Test
    fun eachStartedHourCounts() = assertEquals(400, tariff.price(61))

    @Test
    fun aDayHasACap() = assertEquals(1500, tariff.price(10 * 60))

    @Test
    fun anAmountIsCapped() = assertEquals(5, capped(5) { 9 })
}

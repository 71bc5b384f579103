package com.example.parking

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertNull
import org.junit.jupiter.api.Test

class GarageTest {
    private val garage = Garage(places = 1)

    @Test
    fun aFullGarageGivesNoTicket() {
        garage.enter("A 1", 0)
        assertNull(garage.enter("B 2", 5))
    }

    @Test
    fun aTicketKnowsItsAge() = assertEquals(30, Clock.minutesSince(garage.enter("A 1", 10)!!, 40))

    @Test
    fun theSnapshotIsJson() {
        garage.enter("A 1", 7)
        assertEquals("""[{"plate":"A 1","enteredAt":7}]""", garage.snapshot())
    }
}

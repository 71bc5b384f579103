package com.example.parking

import kotlinx.serialization.Serializable
import kotlinx.serialization.json.Json

@Serializable
data class Ticket(val plate: String, val enteredAt: Int)

class Garage(private val places: Int) {
    private val parked = mutableMapOf<String, Ticket>()

    /** There is no ticket if the garage is full. */
    fun enter(plate: String, minute: Int): Ticket? {
        if (parked.size >= places) {
            return null
        }
        return parked.getOrPut(plate) { Ticket(plate, minute) }
    }

    fun snapshot(): String = Json.encodeToString(parked.values.toList())
}

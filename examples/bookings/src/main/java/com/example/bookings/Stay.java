package com.example.bookings;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** The nights from one day to a later one. */
record Stay(LocalDate arrival, LocalDate departure) {
  long nights() {
    return ChronoUnit.DAYS.between(arrival, departure);
  }

  boolean overlaps(Stay other) {
    return arrival.isBefore(other.departure) && other.arrival.isBefore(departure);
  }
}

package com.example.bookings;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class StayTest {
  static Stay inMay(int arrival, int departure) {
    return new Stay(LocalDate.of(2030, 5, arrival), LocalDate.of(2030, 5, departure));
  }

  @Test
  void countsNights() {
    assertEquals(3, inMay(1, 4).nights());
  }

  @Test
  void oneGuestMayArriveAsAnotherLeaves() {
    assertFalse(inMay(1, 4).overlaps(inMay(4, 6)));
  }
}

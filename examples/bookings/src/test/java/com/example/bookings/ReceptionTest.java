package com.example.bookings;

import static com.example.bookings.StayTest.inMay;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;
import org.springframework.context.annotation.Import;

@DataJpaTest
@Import(Reception.class)
class ReceptionTest {
  @Autowired Reception reception;

  @Test
  void refusesATakenRoom() {
    assertTrue(reception.book(1, inMay(1, 4)));
    assertFalse(reception.book(1, inMay(3, 5)));
  }

  @Test
  void keepsRoomsApart() {
    assertTrue(reception.book(1, inMay(1, 4)));
    assertTrue(reception.book(2, inMay(1, 4)));
  }
}

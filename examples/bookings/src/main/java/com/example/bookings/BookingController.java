package com.example.bookings;

import java.time.LocalDate;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class BookingController {
  private final Prices prices;
  private final Reception reception;

  BookingController(Prices prices, Reception reception) {
    this.prices = prices;
    this.reception = reception;
  }

  @GetMapping("/prices/{from}/{to}")
  ResponseEntity<Long> price(@PathVariable LocalDate from, @PathVariable LocalDate to) {
    if (!from.isBefore(to)) {
      return ResponseEntity.badRequest().build();
    }
    return ResponseEntity.ok(prices.of(new Stay(from, to)));
  }

  @PostMapping("/rooms/{room}/{from}/{to}")
  ResponseEntity<Void> book(
      @PathVariable int room, @PathVariable LocalDate from, @PathVariable LocalDate to) {
    if (reception.book(room, new Stay(from, to))) {
      return new ResponseEntity<>(HttpStatus.CREATED);
    }
    return new ResponseEntity<>(HttpStatus.CONFLICT);
  }
}

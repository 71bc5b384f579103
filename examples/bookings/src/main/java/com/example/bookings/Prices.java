package com.example.bookings;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

@Component
class Prices {
  private final long nightlyRate;

  Prices(@Value("${bookings.nightly-rate}") long nightlyRate) {
    this.nightlyRate = nightlyRate;
  }

  /** Every seventh night is free. */
  long of(Stay stay) {
    long nights = stay.nights();
    if (nights >= 7) {
      nights -= nights / 7;
    }
    return nights * nightlyRate;
  }
}

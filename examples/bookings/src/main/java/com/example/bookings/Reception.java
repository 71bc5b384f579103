package com.example.bookings;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Reception {
  private final Bookings bookings;

  Reception(Bookings bookings) {
    this.bookings = bookings;
  }

  /** Returns whether the room was free. */
  @Transactional
  public boolean book(int room, Stay stay) {
    for (Booking other : bookings.findByRoom(room)) {
      if (other.stay().overlaps(stay)) {
        return false;
      }
    }
    bookings.save(new Booking(room, stay));
    return true;
  }
}

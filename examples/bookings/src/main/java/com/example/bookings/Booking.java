package com.example.bookings;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.time.LocalDate;

/** A room that is taken for a stay. */
@Entity
public class Booking {
  @Id @GeneratedValue private Long id;
  private int room;
  private LocalDate arrival;
  private LocalDate departure;

  protected Booking() {}

  Booking(int room, Stay stay) {
    this.room = room;
    this.arrival = stay.arrival();
    this.departure = stay.departure();
  }

  Stay stay() {
    return new Stay(arrival, departure);
  }
}

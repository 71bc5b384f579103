package com.example.parking;

/** Kotlin calls this class, and it calls Kotlin. */
public final class Clock {
  private Clock() {}

  public static int startedHours(int minutes) {
    return (minutes + 59) / 60;
  }

  public static int minutesSince(Ticket ticket, int now) {
    return now - ticket.getEnteredAt();
  }
}

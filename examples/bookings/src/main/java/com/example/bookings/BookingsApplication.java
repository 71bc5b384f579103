package com.example.bookings;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Takes bookings for the rooms of a small hotel. */
@SpringBootApplication
public class BookingsApplication {
  public static void main(String[] args) {
    SpringApplication.run(BookingsApplication.class, args);
  }
}

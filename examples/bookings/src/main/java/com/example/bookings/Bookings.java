package com.example.bookings;

import java.util.List;
import org.springframework.data.repository.CrudRepository;

interface Bookings extends CrudRepository<Booking, Long> {
  List<Booking> findByRoom(int room);
}

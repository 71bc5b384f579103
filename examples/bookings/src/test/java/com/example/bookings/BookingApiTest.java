package com.example.bookings;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.info.BuildProperties;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest
@AutoConfigureMockMvc
class BookingApiTest {
  @Autowired MockMvc web;

  @Test
  void theSeventhNightIsFree() throws Exception {
    web.perform(get("/prices/2030-05-01/2030-05-08")).andExpect(content().string("480"));
  }

  @Test
  void aStayEndsAfterItBegins() throws Exception {
    web.perform(get("/prices/2030-05-08/2030-05-01")).andExpect(status().isBadRequest());
  }

  @Test
  @Transactional
  void aRoomIsBookedOnce() throws Exception {
    web.perform(post("/rooms/7/2030-05-01/2030-05-03")).andExpect(status().isCreated());
    web.perform(post("/rooms/7/2030-05-02/2030-05-04")).andExpect(status().isConflict());
  }

  @Test
  void knowsWhenItWasBuilt(@Autowired BuildProperties build) {
    assertNotNull(build.getTime());
  }
}

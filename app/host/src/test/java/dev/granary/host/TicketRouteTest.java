package dev.granary.host;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TicketRouteTest {
    private static final int READS = 300;

    @AutoClose
    private final RunningRouter server = new RunningRouter();

    @Test
    @Timeout(180)
    void moreReadsThanRunAtOnceWaitTheirTurn() {
        CountDownLatch arrivals = new CountDownLatch(READS);
        server.router.route().handler(context -> {
            context.request().end().onComplete(ended -> arrivals.countDown());
            context.next();
        });
        TicketRoute route = new TicketRoute(server.router, (ticket, receiver, cancellation) -> {
            Uninterruptibles.awaitUninterruptibly(arrivals);
            receiver.accept(ByteString.copyFrom(ticket));
        });
        try (route) {
            List<String> tickets =
                    IntStream.range(0, READS).mapToObj(Integer::toString).toList();
            List<CompletableFuture<HttpResponse<String>>> answers = tickets.stream()
                    .map(ticket -> server.send("POST", "/tickets", ticket))
                    .toList();

            assertThat(answers).map(answer -> answer.join().body()).isEqualTo(tickets);
        }
    }
}

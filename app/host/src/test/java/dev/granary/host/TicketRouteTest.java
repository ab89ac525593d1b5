package dev.granary.host;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TicketRouteTest {
    private static final int READS = 300;

    @Test
    @Timeout(60)
    void moreReadsThanRunAtOnceWaitTheirTurn() throws Exception {
        Vertx vertx = Vertx.vertx();
        Router router = Router.router(vertx);
        CountDownLatch arrivals = new CountDownLatch(READS);
        router.route().handler(context -> {
            context.request().end().onComplete(ended -> arrivals.countDown());
            context.next();
        });
        TicketRoute route = new TicketRoute(router, (ticket, receiver, cancellation) -> {
            Uninterruptibles.awaitUninterruptibly(arrivals);
            receiver.accept(ByteString.copyFrom(ticket));
        });
        try (route) {
            int port = vertx.createHttpServer()
                    .requestHandler(router)
                    .listen(0, "127.0.0.1")
                    .toCompletionStage()
                    .toCompletableFuture()
                    .get()
                    .actualPort();
            HttpClient http =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
            List<String> tickets =
                    IntStream.range(0, READS).mapToObj(Integer::toString).toList();
            List<CompletableFuture<HttpResponse<String>>> answers = tickets.stream()
                    .map(ticket -> http.sendAsync(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/tickets"))
                                    .POST(HttpRequest.BodyPublishers.ofString(ticket))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString()))
                    .toList();
            assertThat(answers).map(answer -> answer.join().body()).isEqualTo(tickets);
        } finally {
            vertx.close().toCompletionStage().toCompletableFuture().get();
        }
    }
}

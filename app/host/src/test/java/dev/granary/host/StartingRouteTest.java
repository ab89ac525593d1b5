package dev.granary.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class StartingRouteTest {
    @Test
    void aPathIsUnavailableUntilItsServiceHasAddedItOrHasStartedWithoutIt() throws Exception {
        Vertx vertx = Vertx.vertx();
        try {
            Router router = Router.router(vertx);
            AtomicBoolean started = new AtomicBoolean();
            StartingRoute.mount(router, started::get);
            int port = vertx.createHttpServer()
                    .requestHandler(router)
                    .listen(0, "127.0.0.1")
                    .toCompletionStage()
                    .toCompletableFuture()
                    .get()
                    .actualPort();

            assertThat(get(port, "/v1/jobs")).startsWith("503").contains("\"code\":\"UNAVAILABLE\"");
            router.get("/v1/jobs").handler(context -> context.end("none"));
            assertThat(get(port, "/v1/jobs")).isEqualTo("200 none");
            started.set(true);
            assertThat(get(port, "/v1/other")).startsWith("404");
        } finally {
            vertx.close().toCompletionStage().toCompletableFuture().get();
        }
    }

    private static String get(int port, String path) throws IOException, InterruptedException {
        HttpResponse<String> response = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }
}

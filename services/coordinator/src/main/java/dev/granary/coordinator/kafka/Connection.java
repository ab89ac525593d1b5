package dev.granary.coordinator.kafka;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.granary.model.catalog.Topic;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** One pipe's way to its topic. It waits for Kafka's answers, and words Kafka's errors for users. */
public final class Connection implements AutoCloseable {
    static final int CLOSE_MILLIS = 1000;
    private static final String PATIENCE_MILLIS = "10000";

    private final Topic topic;
    private final Cancellation cancellation;
    private final Map<String, Object> settings;
    private final Admin admin;

    /** @param id what the broker knows the pipe by */
    public Connection(Brokers brokers, Topic topic, String id, Cancellation cancellation) {
        this.topic = topic;
        this.cancellation = cancellation;
        settings = brokers.settingsOf(topic.broker());
        settings.putIfAbsent(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, PATIENCE_MILLIS);
        settings.putIfAbsent(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, PATIENCE_MILLIS);
        settings.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, PATIENCE_MILLIS);
        settings.putIfAbsent(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, "false");
        settings.put(CommonClientConfigs.CLIENT_ID_CONFIG, id);
        admin = open(() -> Admin.create(settings));
    }

    /** Throws unless the topic exists. */
    TopicDescription describe() {
        return await(admin.describeTopics(List.of(name()))
                .allTopicNames()
                .thenApply(all -> Iterables.getOnlyElement(all.values())));
    }

    String name() {
        return topic.kafkaName();
    }

    Admin admin() {
        return admin;
    }

    /** A copy, for one client. */
    Map<String, Object> settings() {
        return new HashMap<>(settings);
    }

    <T> T open(Supplier<T> client) {
        try {
            return client.get();
        } catch (KafkaException failure) {
            throw explained(failure);
        }
    }

    <T> T await(Uni<T> answer) {
        return join(answer.subscribeAsCompletionStage());
    }

    <T> T await(KafkaFuture<T> answer) {
        return join(answer.toCompletionStage().toCompletableFuture());
    }

    @SuppressWarnings("try")
    private <T> T join(CompletableFuture<T> answer) {
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        try (Cancellation.Registration unused = cancellation.onCancel(() -> cancelled.complete(true))) {
            CompletableFuture.anyOf(answer, cancelled).join();
            cancellation.throwIfCancelled();
            return answer.join();
        } catch (CompletionException | CancellationException failure) {
            throw explained(failure);
        }
    }

    /** Only what the broker said is passed on, since a client's own errors may quote its settings. */
    private GranaryException explained(RuntimeException failure) {
        String reason = "cannot be used as it is configured; the server's log has the cause";
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof GranaryException known) {
                return known;
            } else if (cause instanceof OffsetOutOfRangeException lost) {
                return new GranaryException(
                        ErrorCode.TOPIC_CHANGED,
                        "Kafka no longer has the records at %s, so some are lost. To go on without them, ALTER FEED ... START AT AVAILABLE"
                                .formatted(lost.offsetOutOfRangePartitions()),
                        failure);
            } else if (cause instanceof UnknownTopicOrPartitionException) {
                reason = "has no topic " + name();
            } else if (cause instanceof TimeoutException || cause instanceof DisconnectException) {
                reason = "does not answer";
            } else if (cause instanceof AuthenticationException) {
                reason = "and this coordinator did not accept each other's credentials";
            } else if (cause instanceof ApiException) {
                reason = "refused: " + cause.getMessage();
            }
        }
        return new GranaryException(ErrorCode.BROKER_FAILED, "Broker " + topic.broker() + " " + reason, failure);
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}

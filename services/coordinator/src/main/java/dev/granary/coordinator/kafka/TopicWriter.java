package dev.granary.coordinator.kafka;

import com.google.common.collect.ForwardingMap;
import io.smallrye.reactive.messaging.kafka.impl.ReactiveKafkaProducer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a topic in Kafka's transactions, each with a bookmark that says how far the writer has come. Opening one
 * shuts out every earlier writer of its id, and undoes what that had not committed.
 */
public final class TopicWriter implements AutoCloseable {
    /** The most that a broker allows by default. */
    private static final int TIMEOUT_MILLIS = 900_000;

    private static final Duration ABORT_WAIT = Duration.ofSeconds(4);

    /** A record without a key goes to the first partition, to keep its order. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    public record Message(byte @Nullable [] key, byte @Nullable [] value) {}

    /** Kafka keeps it as the offset of a consumer group. */
    public record Bookmark(long number, String note) {}

    private final Connection connection;
    private final String id;
    private final TopicPartition first;
    private final ReactiveKafkaProducer<byte[], byte[]> producer;
    private final Duration longestTransaction;
    private boolean inTransaction;
    private long begun;

    public TopicWriter(Connection connection, String id) {
        this.connection = connection;
        this.id = id;
        first = new TopicPartition(connection.describe().name(), 0);
        Map<String, Object> settings = connection.settings();
        settings.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
        settings.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TIMEOUT_MILLIS);
        settings.putAll(Map.of(
                ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
                ByteArraySerializer.class.getName(),
                ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG,
                ByteArraySerializer.class.getName(),
                ProducerConfig.ACKS_CONFIG,
                "all",
                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                id));
        int timeoutMillis =
                connection.open(() -> new ProducerConfig(settings)).getInt(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
        longestTransaction = Duration.ofMillis(timeoutMillis).multipliedBy(2).dividedBy(3);
        producer = connection.open(() -> new ReactiveKafkaProducer<>(
                withoutEagerTransactions(settings),
                id,
                Connection.CLOSE_MILLIS,
                false,
                null,
                null,
                null,
                (created, given) -> {}));
    }

    /** SmallRye would start transactions as it creates the producer, and never close one for which that failed. */
    private static Map<String, Object> withoutEagerTransactions(Map<String, Object> settings) {
        return new ForwardingMap<>() {
            @Override
            protected Map<String, Object> delegate() {
                return settings;
            }

            @Override
            public boolean containsKey(@Nullable Object key) {
                return !ProducerConfig.TRANSACTIONAL_ID_CONFIG.equals(key) && super.containsKey(key);
            }
        };
    }

    /** Takes the topic over, and returns the last bookmark that was committed. */
    public Optional<Bookmark> start() {
        run(Producer::initTransactions);
        ListConsumerGroupOffsetsOptions settled = new ListConsumerGroupOffsetsOptions().requireStable(true);
        return Optional.ofNullable(connection
                        .await(connection
                                .admin()
                                .listConsumerGroupOffsets(id, settled)
                                .partitionsToOffsetAndMetadata())
                        .get(first))
                .map(offset -> new Bookmark(offset.offset(), offset.metadata()));
    }

    /** If there are too many messages for one transaction, those before the last get this bookmark. */
    public void send(List<Message> messages, Bookmark unfinished) {
        if (inTransaction && System.nanoTime() - begun > longestTransaction.toNanos()) {
            commit(unfinished);
        }
        begin();
        run(client -> messages.forEach(message -> send(client, message)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A record that fails makes the commit fail.
    private void send(Producer<byte[], byte[]> client, Message message) {
        Integer partition = message.key == null ? Integer.valueOf(first.partition()) : null;
        client.send(new ProducerRecord<>(first.topic(), partition, message.key, message.value));
    }

    public void commit(Bookmark bookmark) {
        begin();
        run(client -> {
            client.sendOffsetsToTransaction(
                    Map.of(first, new OffsetAndMetadata(bookmark.number, bookmark.note)),
                    new ConsumerGroupMetadata(id));
            client.commitTransaction();
        });
        inTransaction = false;
    }

    public boolean isInTransaction() {
        return inTransaction;
    }

    private void begin() {
        if (!inTransaction) {
            run(Producer::beginTransaction);
            inTransaction = true;
            begun = System.nanoTime();
        }
    }

    private void run(Consumer<Producer<byte[], byte[]>> work) {
        connection.await(producer.runOnSendingThread(work));
    }

    /** An open transaction would hold up the topic's readers until it timed out. */
    @Override
    public void close() {
        try {
            if (inTransaction) {
                producer.abortTransaction().await().atMost(ABORT_WAIT);
            }
        } finally {
            // It ends any wait of the sending thread, on which the rest is closed.
            producer.unwrap().close(Duration.ZERO);
            producer.close();
        }
    }
}

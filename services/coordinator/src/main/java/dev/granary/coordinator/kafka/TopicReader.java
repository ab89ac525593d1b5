package dev.granary.coordinator.kafka;

import dev.granary.model.catalog.Feed;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.smallrye.reactive.messaging.kafka.impl.ReactiveKafkaConsumer;
import io.smallrye.reactive.messaging.kafka.impl.RuntimeKafkaSourceConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the committed records of every partition of a topic. It joins no group: the catalog keeps the offsets. */
public final class TopicReader implements AutoCloseable {
    private static final int POLL_RECORDS = 2000;
    private static final Duration POLL = Duration.ofMillis(50);
    private static final int MAX_BYTES = 8 << 20;

    /**
     * Records in the order of each partition.
     *
     * @param offsets by partition, where the next batch starts, which is past any aborted records
     * @param lag how many offsets lie after those; negative if the broker has yet to say
     */
    public record Batch(List<ConsumerRecord<byte[], byte[]>> records, Map<Integer, Long> offsets, long lag) {}

    private final Connection connection;
    private final ReactiveKafkaConsumer<byte[], byte[]> consumer;
    private final String topicId;
    private int partitions;

    public TopicReader(Connection connection) {
        this.connection = connection;
        TopicDescription topic = connection.describe();
        topicId = topic.topicId().toString();
        partitions = topic.partitions().size();
        Map<String, Object> settings = connection.settings();
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, MAX_BYTES);
        settings.putAll(Map.of(
                ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG,
                ByteArrayDeserializer.class.getName(),
                ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG,
                ByteArrayDeserializer.class.getName(),
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "none",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false,
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                POLL_RECORDS));
        // SmallRye would leave a thread behind each time that Kafka refused the settings.
        connection.open(() -> new ConsumerConfig(settings));
        // The connector's channels last as long as the process, so this takes the client that they are made of.
        RuntimeKafkaSourceConfiguration channel = new RuntimeKafkaSourceConfiguration(
                connection.name(), false, 1, 0, false, 0, POLL_RECORDS, Connection.CLOSE_MILLIS);
        consumer = connection.open(() -> new ReactiveKafkaConsumer<>(
                settings, null, null, channel, false, 0, true, false, created -> {}, (failure, fatal) -> {}, null));
    }

    public String topicId() {
        return topicId;
    }

    /** Goes to where a feed stopped, or was told to go, and returns that offset of each partition. */
    public Map<Integer, Long> start(Feed.Progress progress) {
        boolean sameTopic = progress.topicId().equals(topicId);
        if (progress.seek() == Feed.Seek.NONE && !sameTopic) {
            throw madeAgain();
        }
        return run(client -> {
            List<TopicPartition> all = assign(client);
            Map<TopicPartition, Long> first = client.beginningOffsets(all);
            Map<TopicPartition, Long> end = client.endOffsets(all);
            for (TopicPartition partition : all) {
                long next = sameTopic ? progress.offsets().getOrDefault(partition.partition(), 0L) : 0;
                long earliest = Objects.requireNonNull(first.get(partition));
                long latest = Objects.requireNonNull(end.get(partition));
                client.seek(
                        partition,
                        switch (progress.seek()) {
                            case NONE -> next;
                            case EARLIEST -> earliest;
                            case LATEST -> latest;
                            case AVAILABLE -> Math.max(earliest, Math.min(next, latest));
                        });
            }
            return offsets(client);
        });
    }

    /** What arrives in some time, or less if there is much. */
    public Batch read(Duration time, int enoughRecords) {
        long end = System.nanoTime() + time.toNanos();
        Batch batch = run(client -> {
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            long bytes = 0;
            while (records.size() < enoughRecords && bytes < MAX_BYTES && System.nanoTime() - end < 0) {
                for (ConsumerRecord<byte[], byte[]> record : client.poll(POLL)) {
                    records.add(record);
                    bytes += Math.max(record.serializedKeySize(), 0) + Math.max(record.serializedValueSize(), 0);
                }
            }
            List<OptionalLong> lags =
                    client.assignment().stream().map(client::currentLag).toList();
            long lag = lags.stream()
                    .mapToLong(known -> Math.max(known.orElse(0), 0))
                    .sum();
            return new Batch(records, offsets(client), lag == 0 && lags.contains(OptionalLong.empty()) ? -1 : lag);
        });
        followTopic();
        return batch;
    }

    /** After the read, so that no record of a later topic is taken for this one's. */
    private void followTopic() {
        TopicDescription topic = connection.describe();
        int known = partitions;
        if (!topic.topicId().toString().equals(topicId)) {
            throw madeAgain();
        } else if (topic.partitions().size() > known) {
            partitions = topic.partitions().size();
            run(client -> {
                assign(client).subList(known, partitions).forEach(added -> client.seek(added, 0));
                return true;
            });
        }
    }

    private List<TopicPartition> assign(Consumer<byte[], byte[]> client) {
        List<TopicPartition> all = IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(connection.name(), partition))
                .toList();
        client.assign(all);
        return all;
    }

    private static Map<Integer, Long> offsets(Consumer<byte[], byte[]> client) {
        return client.assignment().stream().collect(Collectors.toMap(TopicPartition::partition, client::position));
    }

    private <T> T run(Function<Consumer<byte[], byte[]>, T> work) {
        return connection.await(consumer.runOnPollingThread(work));
    }

    private GranaryException madeAgain() {
        return new GranaryException(
                ErrorCode.TOPIC_CHANGED,
                "Kafka's topic %s was deleted and created again. To read the new one, ALTER FEED ... START AT EARLIEST"
                        .formatted(connection.name()));
    }

    @Override
    public void close() {
        consumer.close();
    }
}

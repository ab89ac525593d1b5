package dev.granary.e2e.spatial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.model.error.Cancellation;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.locationtech.jts.algorithm.ConvexHull;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.io.WKBWriter;

@ExtendWith(SharedServers.Resolver.class)
class SpatialTest {
    private static final GeometryFactory PLANE = new GeometryFactory();
    private static final Map<String, BiPredicate<Geometry, Geometry>> CONDITIONS = Map.of(
            "SDO_ANYINTERACT(%s, %s) = 'TRUE'", Geometry::intersects,
            "NOT ST_INTERSECTS(%s, %s)", Geometry::disjoint,
            "ST_CONTAINS(%s, %s)", Geometry::contains,
            "ST_WITHIN(%s, %s)", Geometry::within,
            "SDO_CONTAINS(%s, %s)", (a, b) -> a.relate(b, "T**FF*FF*"),
            "SDO_INSIDE(%s, %s)", (a, b) -> b.relate(a, "T**FF*FF*"),
            "SDO_WITHIN_DISTANCE(%s, %s, 'distance=3.1')", (a, b) -> a.distance(b) <= 3.1);

    private final Random random = new Random(11);

    /** Whole coordinates make many of the geometries touch. */
    @Test
    void answersAreThoseOfPlainJts(SharedServers servers) {
        GranaryClient client = servers.withCells(3).client();
        client.execute("CREATE TABLE jts_shapes (id NUMBER(4), g SDO_GEOMETRY)");
        List<Geometry> all = new ArrayList<>();
        for (int part = 0; part < 6; part++) {
            StringBuilder csv = new StringBuilder("id,g\n");
            for (int i = 0; i < 40; i++) {
                Geometry next = geometry(part % 3 * 12, part / 3 * 12);
                csv.append(all.size())
                        .append(",\"")
                        .append(i % 2 == 0 ? next.toText() : WKBWriter.toHex(new WKBWriter().write(next)))
                        .append("\"\n");
                all.add(next);
            }
            load(client, "jts_shapes", csv);
        }
        CONDITIONS.forEach((condition, holds) -> {
            List<Integer> pairs = IntStream.range(0, all.size() * all.size())
                    .filter(pair -> holds.test(all.get(pair / all.size()), all.get(pair % all.size())))
                    .boxed()
                    .toList();
            assertThat(ids(
                            client,
                            "SELECT a.id * %d + b.id FROM jts_shapes a JOIN jts_shapes b ON %s"
                                    .formatted(all.size(), condition.formatted("a.g", "b.g"))))
                    .as(condition)
                    .isNotEmpty()
                    .isEqualTo(pairs);
            for (int i = 0; i < 8; i++) {
                Geometry area = geometry(random.nextInt(25), random.nextInt(13));
                boolean first = i % 2 == 0;
                String literal = "'" + area.toText() + "'";
                String test = first ? condition.formatted(literal, "g") : condition.formatted("g", literal);
                assertThat(ids(client, "SELECT id FROM jts_shapes WHERE " + test))
                        .as(test)
                        .isEqualTo(IntStream.range(0, all.size())
                                .filter(id -> first ? holds.test(area, all.get(id)) : holds.test(all.get(id), area))
                                .boxed()
                                .toList());
            }
        });
        for (List<Object> row : client.query(
                        "SELECT a.id, b.id, ST_DISTANCE(a.g, b.g), ST_AREA(a.g) FROM jts_shapes a, jts_shapes b WHERE MOD(b.id, 23) = 0")
                .rows()) {
            Geometry first = all.get(((Number) row.get(0)).intValue());
            assertThat(((Number) row.get(2)).doubleValue())
                    .isCloseTo(first.distance(all.get(((Number) row.get(1)).intValue())), within(1e-12));
            assertThat(((Number) row.get(3)).doubleValue()).isEqualTo(first.getArea());
        }
    }

    @Test
    void aSmallAreaSkipsMostOfATableInHilbertOrder(SharedServers servers) {
        GranaryClient client = servers.withCells(1).client();
        client.execute("""
                CREATE TABLE grid_points AS
                SELECT ST_POINT(x / 10, y / 10, 4326) place
                FROM (SELECT LEVEL x FROM dual CONNECT BY LEVEL <= 600), (SELECT LEVEL y FROM dual CONNECT BY LEVEL <= 400)
                ORDER BY ST_HILBERT(place)""");
        Result inside = client.query(
                "SELECT COUNT(*) FROM grid_points WHERE SDO_INSIDE(place, ST_MAKEENVELOPE(1, 1, 7, 5, 4326)) = 'TRUE'");
        assertThat(inside.rows()).containsExactly(List.of(BigDecimal.valueOf(59 * 39)));
        assertThat(inside.stats().bytesSkipped()).isGreaterThan(inside.stats().bytesEligible() * 9 / 10);
    }

    @Test
    void geoParquetLoads(SharedServers servers, @TempDir Path folder) throws IOException {
        Path file = folder.resolve("places.parquet");
        try (DuckDbProcess writer = new DuckDbProcess(Apps.HOME, folder.resolve("places.duckdb"))) {
            writer.run("COPY (SELECT CAST('POINT (4.8 45.7)' AS GEOMETRY) AS place) TO " + DuckDbProcess.literal(file));
        }
        GranaryClient client = servers.withCells(1).client();
        client.execute("CREATE TABLE parquet_places (place SDO_GEOMETRY(4326))");
        client.load("parquet_places", file);
        assertThat(client.query("SELECT place FROM parquet_places").value()).isEqualTo("SRID=4326;POINT (4.8 45.7)");
    }

    @Test
    void theExampleRuns(SharedServers servers) throws IOException {
        List<Result> results = servers.withCells(1)
                .client()
                .execute(Files.readString(Apps.HOME.resolve("examples/spatial/deliveries.sql")));
        assertThat(results.stream().filter(result -> !result.columns().isEmpty()))
                .hasSize(4)
                .allMatch(result -> !result.rows().isEmpty());
    }

    private Geometry geometry(int west, int south) {
        Coordinate[] points = Stream.generate(
                        () -> new Coordinate(west + random.nextInt(13), south + random.nextInt(13)))
                .distinct()
                .limit(7)
                .toArray(Coordinate[]::new);
        Geometry hull = new ConvexHull(points, PLANE).getConvexHull();
        return switch (random.nextInt(5)) {
            case 0 -> PLANE.createPoint(points[0]);
            case 1 -> PLANE.createMultiPointFromCoords(Arrays.copyOf(points, 2));
            case 2 ->
                PLANE.createLineString(new Coordinate[] {
                    points[0],
                    new Coordinate(points[0].x, points[0].y + 3),
                    new Coordinate(points[0].x + 2, points[0].y + 3)
                });
            case 3 ->
                hull.getEnvelope()
                        .difference(PLANE.createPoint(points[0]).buffer(2).getEnvelope())
                        .union(PLANE.createPoint(points[1]).buffer(1).getEnvelope());
            default -> hull;
        };
    }

    private static void load(GranaryClient client, String table, StringBuilder csv) {
        client.load(
                table,
                "shapes.csv",
                new ByteArrayInputStream(csv.toString().getBytes(UTF_8)),
                Map.of(),
                new Cancellation());
    }

    private static List<Integer> ids(GranaryClient client, String query) {
        return client.query(query + " ORDER BY 1").rows().stream()
                .map(row -> ((Number) row.get(0)).intValue())
                .toList();
    }
}

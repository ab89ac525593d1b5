package dev.granary.e2e.answers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.granary.bench.answer.Expectation;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.tpch.Dialect;
import dev.granary.bench.tpch.TpchFiles;
import dev.granary.bench.tpch.TpchKeys;
import dev.granary.bench.tpch.TpchQuery;
import dev.granary.bench.tpch.TpchSchema;
import dev.granary.client.GranaryClient;
import dev.granary.client.Stats;
import dev.granary.e2e.SharedServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "{0} cells")
@ValueSource(ints = {1, 3})
@ExtendWith(SharedServers.Resolver.class)
class TpchTest {
    private static final String SHORTCUTS = "granary_flash_cache_coded_joins_total";

    private interface Answers {
        Expectation to(TpchQuery query) throws IOException;
    }

    @Parameter
    int cells;

    @TestFactory
    List<DynamicTest> matchesTheGeneratorsAnswers(SharedServers servers) throws IOException {
        return checks(load(servers, 0.01), TpchQuery::tinyAnswer);
    }

    @Test
    void keysAndJoinIndexesChangeNoAnswer(SharedServers servers) throws IOException {
        GranaryClient client = load(servers, 0.01);
        Stream.concat(TpchKeys.keys().stream(), TpchKeys.joinIndexes().stream()).forEach(client::execute);
        client.execute("SELECT MAX(l_comment) FROM lineitem; SELECT MAX(ps_comment) FROM partsupp");
        new GranaryEngine(client).settle();
        double shortcuts = client.metric(SHORTCUTS);

        for (TpchQuery query : TpchQuery.all()) {
            query.preparation(Dialect.ORACLE).forEach(client::execute);
            Checks.assertAnswers(client, query.sql(Dialect.ORACLE), query.tinyAnswer());
        }
        assertThat(client.metric(SHORTCUTS)).isGreaterThan(shortcuts);
    }

    @TestFactory
    @EnabledIfSystemProperty(named = "granary.test.tpch-scale-1", matches = "true")
    List<DynamicTest> matchesTpcsAnswersAtScaleOne(SharedServers servers) throws IOException {
        Path answers = Checks.sharedData("tpch-sf1-answers");
        return checks(load(servers, 1), query -> query.tpcAnswer(answers));
    }

    private GranaryClient load(SharedServers servers, double scale) throws IOException {
        TpchFiles files = TpchFiles.generate(Path.of("target", "tpch-" + scale), scale);
        GranaryClient client = servers.withCells(cells).client();
        for (String table : TpchSchema.tables()) {
            client.execute("DROP TABLE IF EXISTS " + table + " CASCADE CONSTRAINTS;" + TpchSchema.createTable(table));
            client.load(table, files.csv(table));
        }
        return client;
    }

    private static List<DynamicTest> checks(GranaryClient client, Answers answers) {
        List<DynamicTest> checks = new ArrayList<>();
        for (TpchQuery query : TpchQuery.all()) {
            checks.add(dynamicTest(query.toString(), () -> {
                query.preparation(Dialect.ORACLE).forEach(client::execute);
                Checks.assertAnswers(client, query.sql(Dialect.ORACLE), answers.to(query));
            }));
        }
        checks.add(dynamicTest("Q6 reads the four quarters of its year", () -> {
            Stats stats = client.query(new TpchQuery(6).sql(Dialect.ORACLE)).stats();
            assertThat(stats.partitionsScanned()).isEqualTo(4);
            assertThat(stats.partitionsTotal()).isEqualTo(28);
            assertThat(stats.bytesReturned()).isLessThan(stats.bytesEligible() / 10);
        }));
        return checks;
    }
}

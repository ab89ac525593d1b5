package dev.granary.e2e;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModuleRulesTest {
    private static final String[] LIBS = packages("api", "model", "arrow", "spatial", "protocol", "sql", "engine");
    private static final String[] SERVICES = packages("catalog", "cell", "coordinator", "backup");

    private static JavaClasses product;

    @BeforeAll
    static void importMainCode() throws IOException {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        try (Stream<Path> folders = Files.walk(Apps.HOME, 2)) {
            product = new ClassFileImporter()
                    .importPaths(folders.map(module -> module.resolve("target/classes"))
                            .filter(Files::isDirectory)
                            .toList());
        }
        assertThat(Stream.concat(Arrays.stream(LIBS), Arrays.stream(SERVICES)))
                .allMatch(module -> product.containPackage(module.replace("..", "")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"catalog", "cell", "coordinator", "backup"})
    void aServiceUsesOnlyItselfAndLibs(String service) {
        mayUseOnly(packages(service), LIBS);
    }

    /** Each route of the coordinator then comes from an Endpoint, which has a rule. */
    @Test
    void onlyTheRestApiAddsRoutes() {
        assertThat(product.stream()
                        .filter(type -> type.getPackageName().startsWith("dev.granary.coordinator"))
                        .filter(type -> type.getMethodCallsFromSelf().stream()
                                .anyMatch(
                                        call -> call.getTargetOwner().getName().equals("io.vertx.ext.web.Router")))
                        .map(type -> type.getSimpleName()))
                .containsExactly("RestApi");
    }

    @Test
    void theCoreKnowsCubesOnlyWhereTheyAreRegistered() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..cube..", "..forecast..")
                .and()
                .haveNameNotMatching(
                        ".*\\.(Cube|CubeViews.*|Commits|Coordinator|FromBinder|ObjectDdl|StatementVisitor)")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..cube..", "..forecast..")
                .check(product);
    }

    @Test
    void libsUseOnlyLibs() {
        mayUseOnly(LIBS, LIBS);
    }

    @Test
    void modulesFormNoCycle() {
        slices().matching("dev.granary.(*)..").should().beFreeOfCycles().check(product);
    }

    @Test
    void theModelUsesNoFramework() {
        classes()
                .that()
                .resideInAPackage("dev.granary.model..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "dev.granary.model..", "java..", "org.pcollections..", "org.roaringbitmap..", "org.jspecify..")
                .check(product);
    }

    @Test
    void onlyTheEngineTouchesDuckDb() {
        // The benchmark runs plain DuckDB beside Granary, to compare with it.
        onlyTouchedBy("org.duckdb..", "engine", "bench");
    }

    @Test
    void onlyTheSqlLibraryTouchesCalcite() {
        onlyTouchedBy("org.apache.calcite..", "sql");
    }

    @Test
    void onlyTheSpatialLibraryTouchesJts() {
        onlyTouchedBy("org.locationtech.jts..", "spatial");
    }

    @Test
    void onlyTheCatalogTouchesSqlite() {
        onlyTouchedBy("org.sqlite..", "catalog");
    }

    @Test
    void onlyMiningTouchesTribuo() {
        onlyTouchedBy("org.tribuo..", "coordinator.mining");
    }

    @Test
    void theCoreKnowsMiningOnlyWhereItIsRegistered() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..mining..")
                .and()
                .haveNameNotMatching(".*\\.(Mining[A-Za-z]+|ScoringBinder|ObjectDdl|Coordinator)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.granary.*.mining..")
                .check(product);
    }

    @Test
    void theSqlLibraryDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("dev.granary.sql..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.file..", "java.net..", "dev.granary.engine..", "dev.granary.protocol..")
                .check(product);
    }

    private static void mayUseOnly(String[] users, String[] allowed) {
        noClasses()
                .that()
                .resideInAnyPackage(users)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.granary..")
                        .and(resideOutsideOfPackages(users))
                        .and(resideOutsideOfPackages(allowed)))
                .check(product);
    }

    private static void onlyTouchedBy(String library, String... modules) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(modules))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(product);
    }

    private static String[] packages(String... modules) {
        return Arrays.stream(modules)
                .map(module -> "dev.granary." + module + "..")
                .toArray(String[]::new);
    }
}

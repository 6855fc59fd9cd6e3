<!-- Maven Central alone: Spark's default adds a second repository that has none of the jars that we fetch. -->
<ivysettings>
  <settings defaultResolver="central"/>
  <resolvers>
    <ibiblio name="central" m2compatible="true"/>
  </resolvers>
</ivysettings>

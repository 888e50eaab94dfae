# How infoboxes map to slots. `slotfill distant --mapping FILE` adds a file of the same shape to this one.
# Only the letters of a name count, in any case: "Birth Date", "birth_date" and "birthdate2" are one field.

# Kinds of infobox. One that is in neither list is a person's if it has a field for a birth.
people: [person, biography, officeholder, politician, president, governor, senator, judge, monarch, royalty, nobility,
  military person, christian leader, archbishop, bishop, saint, writer, artist, actor, architect, scientist, criminal]
organisations: [company, organization, organisation, non-profit, university, college, school, airline, bank, union,
  political party, government agency, football club, military unit, band, record label, publisher, broadcasting network]

# A field fills those of its slots that suit the entity. A place is split between its city, province and country slots.
fields:
  birth_name, full_name, other_names, alias, nickname, pseudonym: [per:alternate_names, org:alternate_names]
  birth_date, date_of_birth, born: [per:date_of_birth]
  birth_place, place_of_birth: [per:city_of_birth, per:stateorprovince_of_birth, per:country_of_birth]
  city_of_birth: [per:city_of_birth]
  country_of_birth: [per:country_of_birth]
  death_date, date_of_death, died: [per:date_of_death]
  death_place, place_of_death: [per:city_of_death, per:stateorprovince_of_death, per:country_of_death]
  city_of_death: [per:city_of_death]
  country_of_death: [per:country_of_death]
  death_cause, cause_of_death: [per:cause_of_death]
  age: [per:age]
  nationality, citizenship, ethnicity: [per:origin]
  residence, home_town: [per:cities_of_residence, per:statesorprovinces_of_residence, per:countries_of_residence]
  alma_mater, education, college, high_school, school: [per:schools_attended]
  occupation, occupations, profession, rank: [per:title]
  employer, party, branch, club, clubs, team, teams, current_club, played_for, workplaces, work_institutions:
    [per:employee_or_member_of]
  religion, denomination: [per:religion, org:political_religious_affiliation]
  spouse, spouses, wife, husband, consort: [per:spouse]
  children, issue: [per:children]
  parents, father, mother: [per:parents]
  siblings: [per:siblings]
  relatives, relations: [per:other_family]
  charge, charges, criminal_charge, conviction: [per:charges]

  abbreviation, former_name, former_names, trading_name, trade_name: [org:alternate_names]
  ideology, religious_affiliation: [org:political_religious_affiliation]
  key_people, president, chairman, chairperson, ceo, chancellor, principal, leader, leader_name, chief_name:
    [org:top_members_employees]
  num_employees, employees, num_staff, staff, num_members: [org:number_of_employees_members]
  membership, members: [org:number_of_employees_members, org:members]
  affiliations, league, alliance, international: [org:member_of]
  subsid, subsidiaries, divisions, child_agency: [org:subsidiaries]
  parent, parent_company, parent_organization, parent_agency: [org:parents]
  founder, founders, founded_by: [org:founded_by]
  foundation, founded, founded_date, established, formation, formed: [org:date_founded]
  defunct, dissolved, dissolution, extinction, closed: [org:date_dissolved]
  headquarters, location, hq_location:
    [org:city_of_headquarters, org:stateorprovince_of_headquarters, org:country_of_headquarters]
  city, location_city, hq_location_city: [org:city_of_headquarters]
  state, province: [org:stateorprovince_of_headquarters]
  country, location_country, hq_location_country: [org:country_of_headquarters]
  owner, owners: [org:shareholders]
  website, homepage, url: [org:website]
